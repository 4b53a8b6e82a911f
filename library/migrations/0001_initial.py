import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('reviews', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('packed', models.BinaryField()),
                ('to_announce', models.BooleanField(default=False)),
                ('batch', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.batch')),
            ],
        ),
        migrations.CreateModel(
            name='Load',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=300)),
                ('order', models.JSONField()),
                ('report', models.JSONField(null=True)),
                ('summary', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='reviews.job')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='SavedSearch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('strategy', 'Boolean strategy'), ('match', 'Best match'), ('examples', 'By example'), ('pubmed', 'PubMed alert')], max_length=10)),
                ('text', models.TextField(blank=True)),
                ('syntax', models.CharField(blank=True, max_length=10)),
                ('full_text', models.BooleanField(default=False)),
                ('until', models.CharField(blank=True, max_length=20)),
                ('since', models.DateField(null=True)),
                ('method', models.CharField(blank=True, max_length=10)),
                ('settings', models.JSONField(default=dict)),
                ('examples', models.JSONField(default=list)),
                ('marks', models.JSONField(default=list)),
                ('version', models.PositiveIntegerField(null=True)),
                ('count', models.PositiveIntegerField(null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('batches', models.ManyToManyField(related_name='+', through='library.Delivery', to='reviews.batch')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.member')),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='searches', to='reviews.review')),
            ],
        ),
        migrations.AddField(
            model_name='delivery',
            name='search',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='library.savedsearch'),
        ),
        migrations.CreateModel(
            name='Schedule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('every_days', models.PositiveSmallIntegerField(choices=[(1, 'Every day'), (7, 'Every week'), (30, 'Every 30 days'), (91, 'Every 13 weeks')])),
                ('depth', models.PositiveIntegerField()),
                ('next_run', models.DateTimeField()),
                ('last_run', models.DateTimeField(null=True)),
                ('last_found', models.PositiveIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviews.member')),
                ('search', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='schedule', to='library.savedsearch')),
            ],
        ),
    ]
