import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('reviews', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='ForestSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('features', models.CharField(default='default', max_length=200)),
                ('clusters', models.CharField(blank=True, max_length=64)),
                ('cluster_count', models.PositiveIntegerField(default=0)),
                ('clustered_words', models.PositiveIntegerField(default=0)),
                ('clusters_file_name', models.CharField(blank=True, max_length=255)),
                ('clustered_records', models.PositiveIntegerField(default=0)),
                ('review', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='forest_settings', to='reviews.review')),
            ],
        ),
        migrations.CreateModel(
            name='KnownStudy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=1000)),
                ('abstract', models.TextField(blank=True)),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='known_studies', to='reviews.review')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='RandomCheck',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('record_ids', models.JSONField()),
                ('drawn_from', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.member')),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='random_checks', to='reviews.review')),
            ],
        ),
        migrations.CreateModel(
            name='ForestRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fingerprint', models.CharField(max_length=64)),
                ('seconds', models.FloatField()),
                ('made_at', models.DateTimeField(auto_now=True)),
                ('member', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.member')),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='forest_runs', to='reviews.review')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('member',), name='one_forest_a_member'), models.UniqueConstraint(condition=models.Q(('member', None)), fields=('review',), name='one_shared_forest')],
            },
        ),
        migrations.CreateModel(
            name='RankerSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rule', models.CharField(choices=[('published', 'The published test'), ('calibrated', 'The calibrated rule')], default='published', max_length=10)),
                ('recall', models.PositiveSmallIntegerField(default=95)),
                ('confidence', models.PositiveSmallIntegerField(default=95)),
                ('embeddings', models.BooleanField(default=False)),
                ('review', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.review')),
            ],
            options={
                'constraints': [models.CheckConstraint(condition=models.Q(('confidence__range', (50, 99)), ('recall__range', (50, 99))), name='stopping_percentages_in_range')],
            },
        ),
    ]
